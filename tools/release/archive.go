package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// epoch is the date of every file, so that checksums do not depend on the clock.
// Zip has no dates before 1980.
var epoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// file is an entry of an archive. A folder's name ends in a slash.
type file struct {
	name string
	mode fs.FileMode
	data []byte
}

func (r release) writeArchives(platforms []platform) error {
	var documents []file
	for _, name := range []string{"LICENSE", "README.md"} {
		data, err := os.ReadFile(filepath.Join(r.root, name))
		if err != nil {
			return err
		}
		documents = append(documents, file{name, 0o644, data})
	}
	var sums []byte
	for _, p := range platforms {
		programs, err := r.compile(p)
		if err != nil {
			return err
		}
		name := fmt.Sprintf("umpire_%s_%s_%s", r.version, p.os, p.arch)
		files := slices.Concat(programs, documents)
		var archive bytes.Buffer
		if p.os == "windows" {
			name += ".zip"
			err = writeZip(&archive, files)
		} else {
			name += ".tar.gz"
			err = writeTarGzip(&archive, files)
		}
		if err != nil {
			return err
		}
		if err := r.write(name, archive.Bytes()); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
	}
	return r.write("umpire_"+r.version+"_checksums.txt", sums)
}

func writeTar(w io.Writer, files []file) error {
	archive := tar.NewWriter(w)
	for _, f := range files {
		header := &tar.Header{Name: f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: epoch}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}

func writeTarGzip(w io.Writer, files []file) error {
	compressed := gzip.NewWriter(w)
	return errors.Join(writeTar(compressed, files), compressed.Close())
}

func writeZip(w io.Writer, files []file) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: epoch}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
