package schema

// A Manifest is what a module declares, as it is shown to people.
type Manifest struct {
	Name        string        `json:"name"`
	Version     string        `json:"version,omitempty"`
	Description string        `json:"description,omitempty"`
	Types       []Declaration `json:"types"`
	Evaluators  []Declaration `json:"evaluators"`
	Lookups     []Declaration `json:"lookups"`
	Policies    []Declaration `json:"policies"`
}

// A Declaration is one type, evaluator, lookup or policy of a module.
type Declaration struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Spec        []DeclaredField `json:"spec"`
	Outputs     []DeclaredField `json:"outputs,omitempty"`
	Grants      string          `json:"grants"` // the expression for what it asks to reach; empty for nothing
}

// A DeclaredField is a top-level field of a spec or of the outputs.
type DeclaredField struct {
	Name     string `json:"name"`
	Schema   string `json:"schema"` // in CUE
	Doc      string `json:"doc,omitempty"`
	Required bool   `json:"required,omitempty"`
	Secret   bool   `json:"secret,omitempty"`
	Replaces bool   `json:"replaces,omitempty"` // a change needs a new object
}
