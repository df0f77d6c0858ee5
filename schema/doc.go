// Package schema is belay's vocabulary: addresses, values, diagnostics, plans,
// records, and the calls that the engine makes to handlers. It does no I/O of
// its own and imports no other package of belay.
package schema
