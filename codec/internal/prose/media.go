package prose

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

// minBarePayload is the length from which base64 in the place of a link is taken for a
// payload that lost its prefix. It is longer than keys and tokens are.
const minBarePayload = 512

// medium edits a string of the class [Payload] or [Link], which is text if it is no payload.
func (e *editor) medium(s string, class Class) string {
	const separator = ";base64,"
	// Some clients double the prefix, so the payload follows the last.
	if at := strings.LastIndex(s, separator); at >= 0 && strings.HasPrefix(s, "data:") && isBase64(s[at+len(separator):]) {
		header, payload := s[:at], s[at+len(separator):]
		// Parameters may follow the media type, such as the file's name.
		if mediaType, parameters, ok := strings.Cut(header, ";"); !isLabel(mediaType) {
			header = e.text(header, 0)
		} else if ok {
			header = mediaType + ";" + e.text(parameters, 0)
		}
		return header + separator + e.payload(payload)
	}
	if (class == Payload || len(s) >= minBarePayload) && isBase64(s) {
		return e.payload(s)
	}
	return e.text(s, 0)
}

func isBase64(s string) bool { return consistsOf(s, "+/-_=\r\n") }

// payload edits the document in base64 if it is plain text. That is told from its bytes,
// since clients label text in many ways.
func (e *editor) payload(s string) string {
	const sample = 64 // enough to tell media from text without decoding them
	encoding := base64.StdEncoding
	if strings.ContainsAny(s, "-_") {
		encoding = base64.URLEncoding
	}
	raw, data := encoding.WithPadding(base64.NoPadding), strings.TrimRight(s, "=\r\n")
	if head, _ := raw.DecodeString(data[:min(len(data), sample)]); isBinary(string(head)) {
		return s
	}
	decoded, err := raw.DecodeString(data)
	document := string(decoded)
	if err != nil || document == "" || isBinary(document) || !utf8.ValidString(document) {
		return s
	}
	if edited := e.text(document, 0); edited != document {
		return encoding.EncodeToString([]byte(edited))
	}
	return s
}

// isBinary reports whether a file that starts so is no plain text. A PDF may be all ASCII,
// but it records offsets that an edit would spoil.
func isBinary(file string) bool {
	return strings.HasPrefix(file, "%PDF-") || strings.Contains(file, "\x00")
}
