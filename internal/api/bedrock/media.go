package bedrock

import (
	"cmp"
	"path"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// irregularFormats lists the formats whose media type is not CLASS/FORMAT.
var irregularFormats = []struct{ class, format, mediaType string }{
	{"document", "pdf", "application/pdf"},
	{"document", "csv", "text/csv"},
	{"document", "doc", "application/msword"},
	{"document", "docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"},
	{"document", "xls", "application/vnd.ms-excel"},
	{"document", "xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
	{"document", "html", "text/html"},
	{"document", "txt", "text/plain"},
	{"document", "md", "text/markdown"},
	{"video", "mkv", "video/x-matroska"},
	{"video", "mov", "video/quicktime"},
	{"video", "flv", "video/x-flv"},
	{"video", "wmv", "video/x-ms-wmv"},
	{"video", "three_gp", "video/3gpp"},
}

func mediaType(class, format string) string {
	for _, known := range irregularFormats {
		if known.class == class && known.format == format {
			return known.mediaType
		}
	}
	return class + "/" + format
}

func formatOf(media wire.Detail) string {
	for _, known := range irregularFormats {
		if known.mediaType == media.MediaType {
			return known.format
		}
	}
	_, subtype, _ := strings.Cut(media.MediaType, "/")
	return cmp.Or(subtype, strings.TrimPrefix(path.Ext(media.URL), "."))
}

func readMedia(d *api.Decoder, class string, block, node jsontree.Node) wire.Part {
	source := d.Require(class, node, "source", jsontree.Object)
	media := &wire.Detail{
		Type: class, MediaType: mediaType(class, node.Get("format").Str()),
		Data: source.Get("bytes").Str(), URL: source.Get("s3Location").Get("uri").Str(),
	}
	if media.Data == "" && media.URL == "" {
		media.Raw = block.Raw()
	}
	return wire.Part{Kind: wire.KindMedia, Name: node.Get("name").Str(), Detail: media}
}

func (w *blockWriter) media(part *wire.Part) {
	media := part.More()
	class := api.MediaClass(media)
	w.Key(class).Raw(`{"format":`).Str(formatOf(media))
	if class == "document" {
		// Each document needs a name of its own, from few characters: another
		// API's file name would be refused for its dot.
		w.documents++
		if part.Name != "" && !strings.Contains(part.Name, ".") {
			w.Key("name").Str(part.Name)
		} else {
			w.Raw(`,"name":"document `).Int(w.documents).Raw(`"`)
		}
	}
	if media.Data != "" {
		w.Raw(`,"source":{"bytes":`).Str(media.Data).Raw("}}")
	} else {
		w.Raw(`,"source":{"s3Location":{"uri":`).Str(media.URL).Raw("}}}")
	}
}
