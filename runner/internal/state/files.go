package state

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

func lockPath(database, bundle string) string {
	sum := sha256.Sum256([]byte(bundle))
	return fmt.Sprintf("%s-%x.lock", database, sum[:6])
}

func (b *sqlite) tryLock(_ *database, holder string) (bool, error) {
	locked, err := b.lock.TryLock()
	if locked {
		_ = os.WriteFile(b.lock.Path(), []byte(holder), 0o600) // on a full disk the holder goes unnamed
	}
	return locked, err
}

func (b *sqlite) holder(*database) (string, error) {
	probe := flock.New(b.lock.Path(), flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	if free || errors.Is(err, fs.ErrNotExist) {
		return "", probe.Unlock()
	} else if err != nil {
		return "", err
	}
	if name, _ := os.ReadFile(b.lock.Path()); len(name) > 0 {
		return string(name), nil
	}
	return unnamedHolder, nil
}

// evict can do nothing: the operating system keeps the lock while its holder lives.
func (*sqlite) evict(*database) (bool, error) { return false, nil }

func (b *sqlite) unlock(*database) error {
	_ = os.Truncate(b.lock.Path(), 0) // a name that is left over is never believed
	return b.lock.Unlock()
}

// createOnce makes a private file, which fill writes under another name. Whatever
// races or crashes there are, it appears whole and is never replaced.
func createOnce(path string, fill func(temp string) error) (err error) {
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if exists(path) {
		return nil
	}
	temp := path + ".new"
	if err := os.WriteFile(temp, nil, 0o600); err != nil {
		return err
	}
	if err := errors.Join(fill(temp), syncPath(temp)); err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	if err := os.Rename(temp, path); err != nil {
		return err
	}
	_ = os.Remove(lock.Path()) // once the file exists, holding the lock decides nothing
	folder := filepath.Dir(path)
	_ = syncPath(filepath.Dir(folder)) // the folder may be new too, and its parent unreadable
	return syncPath(folder)
}

func syncPath(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
