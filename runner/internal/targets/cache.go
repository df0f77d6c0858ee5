package targets

import (
	"context"
	"sync"
)

// A cache makes each value once, and makes it again only after a failure.
type cache[K comparable, V any] struct{ slots sync.Map }

type slot[V any] struct {
	busy  chan struct{}
	value V
	made  bool
}

func (c *cache[K, V]) get(ctx context.Context, key K, open func() (V, error)) (value V, err error) {
	found, ok := c.slots.Load(key)
	if !ok {
		found, _ = c.slots.LoadOrStore(key, &slot[V]{busy: make(chan struct{}, 1)})
	}
	s := found.(*slot[V])
	select {
	case s.busy <- struct{}{}:
		defer func() { <-s.busy }()
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
	if !s.made {
		s.value, err = open()
		s.made = err == nil
	}
	return s.value, err
}

func (c *cache[K, V]) all(yield func(V) bool) {
	c.slots.Range(func(_, found any) bool {
		s := found.(*slot[V])
		s.busy <- struct{}{}
		defer func() { <-s.busy }()
		return !s.made || yield(s.value)
	})
}
