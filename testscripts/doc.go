// Package testscripts specifies belay's behaviour from outside. Each file in
// testdata/TOPIC is a script that runs the real binary, against real servers where
// it needs one. README.md lists the commands that scripts can use.
package testscripts
