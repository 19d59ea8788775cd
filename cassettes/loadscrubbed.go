package cassettes

import "io"

// ScanScrubbed is [Scan] for a file that may hold credentials. It gives each
// interaction as [Cassette.Scrubbed] would, with the secrets that the original
// holds. It reads the file twice, since an echo may come before its source.
func ScanScrubbed(name string, file io.ReaderAt, size int64, each func(Interaction, []Secret) error) (*Cassette, error) {
	s := new(Cassette).scrubber(nil)
	_, err := Scan(name, file, size, func(in Interaction) error {
		s.learn(&in)
		return nil
	})
	if err != nil {
		return nil, err
	}
	index := -1
	return Scan(name, file, size, func(in Interaction) error {
		index++
		secrets := in.Secrets()
		for i := range secrets {
			secrets[i].Index = index
		}
		s.learn(&in) // a long file's earliest values may have been forgotten
		return each(s.scrub(in), secrets)
	})
}

// Secrets is [Cassette.Secrets] for a cassette of this interaction alone.
func (in Interaction) Secrets() []Secret {
	return (&Cassette{Interactions: []Interaction{in}}).Secrets()
}
