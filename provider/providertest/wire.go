package providertest

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
)

// The functions here ignore write errors, which only mean that the client has disconnected.

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // values are literals of this package, decoded JSON or validated arguments
	}
	return data
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(value))
}

// writeSSE sends server-sent events, each named by its type if it has one.
func writeSSE(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name := cmp.Or(event.kind(), event.text("event_type")); name != "" {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
		_ = http.NewResponseController(w).Flush()
	}
}

// writeNDJSON sends an object on a line of its own.
func writeNDJSON(w http.ResponseWriter, line object) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	fmt.Fprintf(w, "%s\n", encode(line))
	_ = http.NewResponseController(w).Flush()
}

// writeAWSFrame sends one frame of an AWS event stream. Its kind is "event" or "exception".
func writeAWSFrame(w http.ResponseWriter, kind, name string, event object) {
	const stringHeader, framingSize = 7, 16
	var headers []byte
	fields := [][2]string{{":message-type", kind}, {":" + kind + "-type", name}, {":content-type", "application/json"}}
	for _, h := range fields {
		headers = append(append(headers, byte(len(h[0]))), h[0]...)
		headers = append(binary.BigEndian.AppendUint16(append(headers, stringHeader), uint16(len(h[1]))), h[1]...)
	}
	payload := encode(event)
	frame := binary.BigEndian.AppendUint32(nil, uint32(framingSize+len(headers)+len(payload)))
	frame = binary.BigEndian.AppendUint32(frame, uint32(len(headers)))
	frame = binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))
	frame = append(append(frame, headers...), payload...)
	frame = binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))

	w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
	_, _ = w.Write(frame)
	_ = http.NewResponseController(w).Flush()
}
