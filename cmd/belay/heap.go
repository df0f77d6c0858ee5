package main

// ballast makes the collector count 32 MiB more than is in use, so that it seldom runs
// while the heap is small, and as usual once it is large. It is never touched, so the
// system gives it no memory.
var ballast []byte

func init() { ballast = make([]byte, 32<<20) }
