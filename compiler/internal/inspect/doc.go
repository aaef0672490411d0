// Package inspect holds the commands that apply rules to real objects, one package for each. It has no code of its own.
package inspect
