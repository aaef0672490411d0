package diag

// Code names a kind of finding. Users suppress and search by it, so a code never changes.
type Code string

// Codes of findings about any file.
const (
	// Unreadable is input that is missing, malformed or past a limit. It makes a command exit 2.
	Unreadable   Code = "unreadable"
	UnknownKey   Code = "unknown-key"
	MissingKey   Code = "missing-key"
	InvalidValue Code = "invalid-value"
)

// Codes of lint's findings about a ruleset's manifest.
const (
	DuplicateName    Code = "duplicate-name"
	UnknownResource  Code = "unknown-resource"
	UnservedVersion  Code = "unserved-version"
	ForbiddenTarget  Code = "forbidden-target"
	InvalidLabel     Code = "invalid-label"
	InvalidNamespace Code = "invalid-namespace"
	TrackingLabel    Code = "tracking-label"
	AlteredLabel     Code = "altered-label"
	UnknownOperation Code = "unknown-operation"
	UnknownRuleSet   Code = "unknown-ruleset"
	UnknownGuard     Code = "unknown-guard"
	SupersedesCycle  Code = "supersedes-cycle"
	InvalidIgnore    Code = "invalid-ignore"
	Untyped          Code = "untyped"
)

// Codes of lint's findings about expressions.
const (
	InvalidExpression Code = "invalid-expression"
	UnknownVariable   Code = "unknown-variable"
	UnknownField      Code = "unknown-field"
	WrongType         Code = "wrong-type"
	EnumValue         Code = "enum-value"
	ResultType        Code = "result-type"
	UnguardedRead     Code = "unguarded-read"
	ConstantRule      Code = "constant-rule"
	EmptyAll          Code = "empty-all"
	CostLimit         Code = "cost-limit"
)

// Codes of the warnings that lint gives only to a project that opts in.
const (
	Unplaced Code = "unplaced"
	Endless  Code = "endless"
)

// OptIn returns those codes.
func OptIn() []Code { return []Code{Unplaced, Endless} }

// Codes of scan's findings.
const (
	UnknownVerdict Code = "unknown-verdict"
	FailedDetail   Code = "failed-detail"
	OtherVersion   Code = "other-version"
	Skipped        Code = "skipped"
)
