// Package packs has no code. Its tests hold every shipped pack to one standard.
package packs
