package schema

// A PolicyTest is the result of one test case of a policy pack.
type PolicyTest struct {
	Name string `json:"name"`
	Position
	Passed     bool        `json:"passed"`
	Reason     string      `json:"reason,omitempty"` // why it failed
	Violations []Violation `json:"violations"`       // all that the pack said of the case
}
