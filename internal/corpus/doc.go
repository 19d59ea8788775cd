// Package corpus has only tests. They hold steptwo to real provider traffic,
// which is not part of this repository: `make corpus` says where to put it.
package corpus
