// Command dist builds the release archives and their checksums. `make dist` runs it.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	out := flag.String("out", "dist", "the folder for the archives")
	version := flag.String("version", "dev", "the version that the command reports")
	flag.Parse()
	if err := release(*out, *version); err != nil {
		log.Fatal(err)
	}
}

func release(out, version string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var checksums []byte
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, arch := range []string{"amd64", "arm64"} {
			archive, extension, err := build(system, arch, version)
			if err != nil {
				return fmt.Errorf("%s/%s: %w", system, arch, err)
			}
			name := fmt.Sprintf("steptwo_%s_%s_%s%s", version, system, arch, extension)
			if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
				return err
			}
			checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
			fmt.Println(filepath.Join(out, name))
		}
	}
	return os.WriteFile(filepath.Join(out, "checksums.txt"), checksums, 0o644)
}

func build(system, arch, version string) (archive []byte, extension string, err error) {
	dir, err := os.MkdirTemp("", "steptwo-dist")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(dir)
	compile := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w -X main.version="+version, "-o", dir, "./cmd/steptwo")
	compile.Env, compile.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := compile.Run(); err != nil {
		return nil, "", err
	}
	for _, name := range []string{"LICENSE", "README.md"} {
		text, err := os.ReadFile(name)
		if err := errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o644)); err != nil {
			return nil, "", err
		}
	}
	var packed bytes.Buffer
	if system == "windows" {
		w := zip.NewWriter(&packed)
		err = errors.Join(w.AddFS(os.DirFS(dir)), w.Close())
		return packed.Bytes(), ".zip", err
	}
	compressed := gzip.NewWriter(&packed)
	w := tar.NewWriter(compressed)
	err = errors.Join(w.AddFS(os.DirFS(dir)), w.Close(), compressed.Close())
	return packed.Bytes(), ".tar.gz", err
}
