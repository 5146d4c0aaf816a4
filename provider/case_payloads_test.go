package provider_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// unroll replaces each {"repeat":N,"items":[…]} in compact JSON by N copies of its items. A # in them becomes
// the number of the copy.
func unroll(t *testing.T, text string) string {
	t.Helper()
	start := strings.Index(text, `{"repeat":`)
	if start < 0 {
		return text
	}
	var loop struct {
		Repeat int
		Items  json.RawMessage
	}
	decoder := json.NewDecoder(strings.NewReader(text[start:]))
	require.NoError(t, decoder.Decode(&loop))
	copies := make([]string, loop.Repeat)
	for n := range copies {
		copies[n] = strings.ReplaceAll(string(loop.Items[1:len(loop.Items)-1]), "#", strconv.Itoa(n))
	}
	return text[:start] + strings.Join(copies, ",") + unroll(t, text[start+int(decoder.InputOffset()):])
}

// expand replaces each <<name arguments>> by its payload, spelled as inside a JSON string.
func expand(t *testing.T, text string) string {
	t.Helper()
	marked := strings.Split(text, "<<")
	pieces := []string{marked[0]}
	for _, piece := range marked[1:] {
		spec, rest, _ := strings.Cut(piece, ">>")
		pieces = append(pieces, payload(t, spec), rest)
	}
	return strings.Join(pieces, "")
}

// filler is what the payload of words repeats.
const filler = "the north field was mown today, and the hay is in; "

func payload(t *testing.T, spec string) string {
	t.Helper()
	name, argument, _ := strings.Cut(spec, " ")
	length, _ := strconv.Atoi(argument)
	switch name {
	case "words":
		return strings.Repeat(filler, length/len(filler)+1)[:length]
	case "spaces":
		return strings.Repeat(" ", length)
	case "pdf":
		return base64.StdEncoding.EncodeToString(blankPDF(argument))
	case "png": // WIDTHxHEIGHT, and perhaps the rows of noise and a label
		p, label := picture{noisyRows: 4}, "1"
		read, _ := fmt.Sscanf(argument, "%dx%d %d %s", &p.width, &p.height, &p.noisyRows, &label)
		require.GreaterOrEqual(t, read, 2, spec)
		return p.labelled(label)
	case "holed-png": // its start and its end are sound
		data := picture{800, 600, 60}.labelled("")
		return data[:93_000] + data[95_620:]
	case "non-ascii-png":
		data := picture{800, 600, 20}.labelled("")
		return data[:2000] + `\ufffd\u00e9\ufffd\u00e9` + data[2004:]
	}
	require.FailNow(t, "unknown payload", spec)
	return ""
}

// A picture is a white PNG with noise at the top. Its file is as large as if noisyRows rows were noise in colour.
type picture struct{ width, height, noisyRows int }

// encodedPictures maps each picture to its base64, since encoding one is slow.
var encodedPictures sync.Map

// headerInBase64 is the length of a PNG's signature and header.
const headerInBase64 = 44

// labelled returns the picture in base64. The label is a comment that makes it differ from its other copies.
func (p picture) labelled(label string) string {
	data := p.base64()
	// The header and the comment each fill whole groups of three bytes, so their base64 can be joined.
	comment := fmt.Appendf(nil, "tEXtComment\x00%-16.16s", label)
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(comment)-len("tEXt"))), comment...)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(comment))
	return data[:headerInBase64] + base64.StdEncoding.EncodeToString(chunk) + data[headerInBase64:]
}

// withoutNoise takes the noise out of each large picture that a body has byte for byte, so that the body is
// quick to decode. Sizes and labels stay.
func withoutNoise(body string) string {
	const large = 500_000
	pieces := strings.Split(body, `"`)
	for i, piece := range pieces {
		if len(piece) < large {
			continue
		}
		for key := range encodedPictures.Range {
			p := key.(picture)
			if head, found := strings.CutSuffix(piece, p.base64()[headerInBase64:]); found {
				pieces[i] = head + picture{p.width, p.height, 0}.base64()[headerInBase64:]
			}
		}
	}
	return strings.Join(pieces, `"`)
}

func (p picture) base64() string {
	if data, found := encodedPictures.Load(p); found {
		return data.(string)
	}
	m := &image.Gray{Pix: bytes.Repeat([]byte{0xff}, p.width*p.height), Stride: p.width, Rect: image.Rect(0, 0, p.width, p.height)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(m.Pix[:min(3*p.noisyRows, p.height)*p.width])
	var file bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, m) // a buffer takes every write
	data := base64.StdEncoding.EncodeToString(file.Bytes())
	encodedPictures.Store(p, data)
	return data
}

// blankPDF returns a document of one page, with the title as a comment on its second line.
func blankPDF(title string) []byte {
	file, index := []byte("%PDF-1.4\n%"+title+"\n"), "xref\n0 4\n0000000000 65535 f \n"
	for i, object := range []string{"/Catalog /Pages 2 0 R", "/Pages /Kids [3 0 R] /Count 1", "/Page /Parent 2 0 R /MediaBox [0 0 72 72]"} {
		index += fmt.Sprintf("%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj << /Type %s >> endobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer << /Root 1 0 R /Size 4 >>\nstartxref\n%d\n%%%%EOF\n", index, len(file))
}
