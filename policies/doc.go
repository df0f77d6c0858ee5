// Package policies reads and evaluates belay's expressions: conditions, policy
// assertions, and text with ${{ }} in it.
//
// The syntax, the operators and most functions are those of expr. The package walks
// expr's syntax tree itself, because expr's virtual machine has no room for what
// belay needs of a value: that it may be unknown or secret, part by part, and that a
// key which isn't there is an error. The same inputs always give the same result.
package policies
