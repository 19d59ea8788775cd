// Package patterns holds only tests. They give the reference loop each habit of
// docs/patterns.md, which must pass, and its wrong twins, which must fail once.
package patterns
