// Package ledger keeps a bundle's records in memory, and works out from them
// which triggers are pending.
//
// No trigger is ever written down as pending. Each record carries the stamp of
// the step that last changed its object, and a triggered record carries a digest
// of its causes' stamps as it last saw them. So a trigger is pending from the very
// commit of its cause to its own, whatever crashes or is undone in between.
package ledger

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/belay-run/belay/schema"
)

// A Ledger is a set of records. It is safe for concurrent use.
type Ledger struct {
	mu         sync.RWMutex
	byID       map[string]*schema.Record
	byObject   map[Key]*schema.Record
	byResource map[string]map[string]*schema.Record
	causes     map[string]map[string]cause // by name and target
}

// A Key names one object in the world.
type Key struct{ Place, Identity string }

// Keys returns the names of the object that r describes: by its spec, and by inspection.
func Keys(r *schema.Record) [2]Key {
	return [2]Key{{r.Place, r.Identity}, {r.Place, cmp.Or(r.Canonical, r.Identity)}}
}

// New returns a ledger of records.
func New(records ...*schema.Record) *Ledger {
	l := &Ledger{
		byID: map[string]*schema.Record{}, byObject: map[Key]*schema.Record{},
		byResource: map[string]map[string]*schema.Record{}, causes: map[string]map[string]cause{},
	}
	for _, r := range records {
		l.Swap(nil, r)
	}
	return l
}

// Swap takes one record out and puts another in. Either may be nil.
func (l *Ledger) Swap(out, in *schema.Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remove(out)
	l.remove(in)
	if in == nil {
		return
	}
	l.outdate(in)
	resource := in.Address.Resource()
	if l.byResource[resource] == nil {
		l.byResource[resource] = map[string]*schema.Record{}
	}
	l.byID[in.ID], l.byResource[resource][in.ID] = in, in
	for _, key := range Keys(in) {
		l.byObject[key] = in
	}
}

func (l *Ledger) remove(r *schema.Record) {
	if r == nil || l.byID[r.ID] == nil {
		return
	}
	r = l.byID[r.ID]
	l.outdate(r)
	delete(l.byID, r.ID)
	delete(l.byResource[r.Address.Resource()], r.ID)
	for _, key := range Keys(r) {
		if l.byObject[key] == r {
			delete(l.byObject, key)
		}
	}
}

// Get returns the record with this ID, or nil.
func (l *Ledger) Get(id string) *schema.Record {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.byID[id]
}

// Of returns the record of an object, or nil.
func (l *Ledger) Of(key Key) *schema.Record {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.byObject[key]
}

// All returns the records by address.
func (l *Ledger) All() []*schema.Record {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return slices.SortedFunc(maps.Values(l.byID), func(a, b *schema.Record) int {
		return cmp.Or(a.Address.Compare(b.Address), cmp.Compare(a.Identity, b.Identity))
	})
}

// Named returns the instances that a reader on this target means by a name:
// those on its own target if there are any, and otherwise all.
func (l *Ledger) Named(name, target string) []*schema.Record {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.named(name, target)
}

func (l *Ledger) named(name, target string) []*schema.Record {
	if instances, ok := l.byResource[name]; ok {
		return nearest(instances, target)
	}
	var found []*schema.Record
	for resource, instances := range l.byResource {
		if (schema.Address{Name: resource}).In(name) {
			found = append(found, nearest(instances, target)...)
		}
	}
	return found
}

func nearest(instances map[string]*schema.Record, target string) []*schema.Record {
	all := slices.Collect(maps.Values(instances))
	own := slices.DeleteFunc(slices.Clone(all), func(r *schema.Record) bool { return r.Address.Target != target })
	if len(own) > 0 {
		return own
	}
	return all
}

// Group returns the addresses that an entry of [schema.Record.NeedsAll] stands for.
func (l *Ledger) Group(group string) (addresses []schema.Address) {
	a, _ := schema.ParseAddress(group)
	records := l.Named(a.Resource(), a.Target)
	a.Target = ""
	for _, r := range records {
		if r.Address.In(a.String()) {
			addresses = append(addresses, r.Address)
		}
	}
	slices.SortFunc(addresses, schema.Address.Compare)
	return addresses
}
