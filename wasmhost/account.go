package wasmhost

// Accounts reaches AWS accounts.
type Accounts interface{}
