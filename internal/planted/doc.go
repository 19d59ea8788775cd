// Package planted holds only tests. They plant one bug at a time in the
// reference loop, and hold the suite to naming each by the right rule, once.
package planted
