// Package examples tests the example programs through the steptwo command.
// docs/sdks.md says what each folder holds.
package examples
