package schema

import "testing"

func TestIn(t *testing.T) {
	for _, c := range []struct {
		address, name string
		want          bool
	}{
		{`web["a"]@x`, `web`, true},
		{`web["a"]@x`, `web["a"]`, true},
		{`web["a"]`, `web["b"]`, false},
		{`web2`, `web`, false},
		{`web`, `web.config`, false},
		{`site["a"].db.seed`, `site`, true},
		{`site["a"].db.seed`, `site["a"].db`, true},
		{`site["a"].db.seed`, `site["b"].db`, false},
		{`site["a\"].x"].db["1"].seed`, `site.db.seed`, true},
		{`site["a"].db2`, `site.db`, false},
	} {
		if a, err := ParseAddress(c.address); err != nil || a.In(c.name) != c.want {
			t.Errorf("%s in %s: want %v (%v)", c.address, c.name, c.want, err)
		}
	}
}
