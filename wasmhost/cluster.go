package wasmhost

// Clusters reaches Kubernetes clusters.
type Clusters interface{}
