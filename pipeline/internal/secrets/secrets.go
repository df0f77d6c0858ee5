// Package secrets remembers the secrets of a run, so that they can be found
// again in what comes back from commands and handlers.
package secrets

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/belay-run/belay/schema"
)

// minLength is the shortest text that is searched for. Masking every "1" would
// hide nothing and make all output useless.
const minLength = 4

// A Set holds secret texts. It is safe for concurrent use, and its zero value is empty.
type Set struct {
	mu       sync.Mutex
	texts    map[string]bool
	contents map[schema.Content]bool
	replacer *strings.Replacer // built on demand
}

// Add takes all of v for secret, also each of its lines and its usual encodings.
func (s *Set) Add(v any) {
	schema.Rewrite(schema.Reveal(v), func(leaf any) any {
		switch leaf := leaf.(type) {
		case nil, bool, schema.Unknown, schema.Sealed:
		case schema.Content:
			s.addContent(leaf)
		default:
			s.addTexts(spellings(fmt.Sprint(leaf))...)
		}
		return nil
	})
}

// Collect takes the marked strings and contents in v for secret, whole: a
// configuration file with a token in it doesn't make its other lines secret.
func (s *Set) Collect(v any) {
	if !schema.Holds[schema.Secret](v) {
		return
	}
	schema.Rewrite(v, func(leaf any) any {
		if secret, ok := leaf.(schema.Secret); ok {
			switch value := secret.Value.(type) {
			case string:
				s.addTexts(value, base64.StdEncoding.EncodeToString([]byte(value)))
			case schema.Content:
				s.addContent(value)
			}
		}
		return nil
	})
}

func spellings(text string) []string {
	if len(text) < minLength {
		return nil
	}
	quoted := strconv.Quote(text)
	inJSON, _ := json.Marshal(text) // a string can't fail
	all := append(insideBase64(text), text, quoted[1:len(quoted)-1], string(inJSON[1:len(inJSON)-1]),
		url.QueryEscape(text), url.PathEscape(text), hex.EncodeToString([]byte(text)))
	for _, data := range []string{text, text + "\n"} {
		all = append(all, base64.StdEncoding.EncodeToString([]byte(data)), base64.RawURLEncoding.EncodeToString([]byte(data)))
	}
	for line := range strings.Lines(text) {
		all = append(all, strings.TrimSpace(line))
	}
	return all
}

// insideBase64 returns what text comes to within a longer encoding, as of "user:text" in an
// Authorization header. That depends on where it starts among each three bytes.
func insideBase64(text string) (forms []string) {
	for shift := 0; shift < 3 && len(text) >= 2*minLength; shift++ {
		encoded := base64.StdEncoding.EncodeToString(append(make([]byte, shift), text...))
		forms = append(forms, encoded[(shift*8+5)/6:(shift+len(text))*8/6])
	}
	return forms
}

func (s *Set) addTexts(texts ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, text := range texts {
		if len(text) >= minLength && !s.texts[text] {
			if s.texts == nil {
				s.texts = map[string]bool{}
			}
			s.texts[text], s.replacer = true, nil
		}
	}
}

func (s *Set) addContent(c schema.Content) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.contents == nil {
		s.contents = map[schema.Content]bool{}
	}
	s.contents[c] = true
}

// Empty reports whether no secret is known.
func (s *Set) Empty() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.texts)+len(s.contents) == 0
}

// Mask returns text with every known secret replaced.
func (s *Set) Mask(text string) string {
	s.mu.Lock()
	if s.replacer == nil && len(s.texts) > 0 {
		longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
		var pairs []string
		for _, secret := range slices.SortedFunc(maps.Keys(s.texts), longestFirst) {
			pairs = append(pairs, secret, schema.Masked)
		}
		s.replacer = strings.NewReplacer(pairs...)
	}
	replacer := s.replacer
	s.mu.Unlock()
	if replacer == nil {
		return text
	}
	return replacer.Replace(text)
}

// In reports whether v, a string or a content, gives away a known secret.
func (s *Set) In(v any) bool {
	switch v := v.(type) {
	case string:
		return s.Mask(v) != v
	case schema.Content:
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.contents[v]
	}
	return false
}
