package api

import (
	"cmp"
	"strings"

	"github.com/steptwo/steptwo/stub/wire"
)

// SetMediaURL fills in media from a URL, which may be a base64 data URL.
func SetMediaURL(media *wire.Detail, url string) {
	if rest, ok := strings.CutPrefix(url, "data:"); ok {
		if mediaType, data, ok := strings.Cut(rest, ";base64,"); ok {
			media.MediaType, media.Data = mediaType, data
			return
		}
	}
	media.URL = url
}

// MediaURL returns media's address, or its content as a data URL.
func MediaURL(media wire.Detail) string {
	if media.Data == "" {
		return media.URL
	}
	return "data:" + media.MediaType + ";base64," + media.Data
}

// MediaClass returns "image", "audio", "video" or "document". Media given only
// by its address is judged by its API's name for the part.
func MediaClass(media wire.Detail) string {
	hint := strings.ToLower(cmp.Or(media.MediaType, media.Type, "image"))
	for _, class := range [...]string{"image", "audio", "video"} {
		if strings.Contains(hint, class) {
			return class
		}
	}
	return "document"
}
