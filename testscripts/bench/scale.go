package main

import (
	"errors"
	"fmt"
	"os"
)

// These cases hold belay against itself: the ratio is how many times as long the second command takes.
func init() {
	cases["scale-independent"] = func(b *bench) error { return scale(b, false) }
	cases["scale-chain"] = func(b *bench) error { return scale(b, true) }
	cases["start"] = start
}

func (c command) named(name string) command {
	c.name = name
	return c
}

func scale(b *bench, chain bool) error {
	const few, many = 1000, 10000
	small, smallErr := b.folder("small", filesBundle(few, chain))
	large, largeErr := b.folder("large", filesBundle(many, chain))
	if err := errors.Join(smallErr, largeErr); err != nil {
		return err
	}
	if _, err := b.belay(small, "plan").run(); err != nil { // fills the module cache
		return err
	}
	onLarge := func(args ...string) command { return b.belay(large, args...).named("10,000 files") }
	return errors.Join(
		b.compare("validate 1,000 files", b.belay(small, "validate"), onLarge("validate")),
		b.compare("first apply", firstApply(b.belay(small, "apply"), few), firstApply(onLarge("apply"), many)),
		b.compare("no-op plan", b.belay(small, "plan", "--detailed-exitcode"), onLarge("plan", "--detailed-exitcode")),
	)
}

// start shows what the commands that need no module cost beyond starting the process.
func start(b *bench) error {
	dir, err := b.folder("belay", filesBundle(20, false))
	if err != nil {
		return err
	}
	if _, err := b.belay(dir, "apply").run(); err != nil {
		return err
	}
	moduleless := func(name string, args ...string) command {
		c := b.cold(b.belay(dir, args...).named(name))
		c.after = func() error {
			if _, err := os.Stat(b.home()); err == nil {
				return fmt.Errorf("%s loaded a module", name)
			}
			return nil
		}
		return c
	}
	brief := *b
	brief.rounds *= 7 // they take milliseconds
	return brief.compare("`belay version`", b.belay(dir, "version"),
		moduleless("`validate`, 20 files", "validate"),
		moduleless("no-op `plan --no-refresh`", "plan", "--no-refresh", "--detailed-exitcode"))
}
