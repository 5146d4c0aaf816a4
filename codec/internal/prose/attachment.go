package prose

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

// minBarePayload is the length from which base64 in a member meant for a URL is taken for a file
// that lacks its "data:" prefix. Shorter base64 may be a key or a token, and is edited as text.
const minBarePayload = 512

// attachment edits a string of the class [Payload] or [Link]. A string that is neither a data URL
// nor base64 is edited as text.
func (e *editor) attachment(s string, class Class) string {
	const separator = ";base64,"
	// Some clients write the prefix twice, so the payload is what follows the last separator.
	at := strings.LastIndex(s, separator)
	if at >= 0 && strings.HasPrefix(s, "data:") && isBase64(s[at+len(separator):]) {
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

// payload edits a base64 file if the file is plain text. It decides by the file's bytes, because
// clients declare many different media types for text.
func (e *editor) payload(s string) string {
	const sample = 64 // enough base64 to recognize most binary files without decoding all of them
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

// isBinary reports whether a file that starts with these bytes is not plain text. A PDF counts as
// binary even if it is all ASCII, because an edit would invalidate the offsets that it records.
func isBinary(file string) bool {
	return strings.HasPrefix(file, "%PDF-") || strings.Contains(file, "\x00")
}
