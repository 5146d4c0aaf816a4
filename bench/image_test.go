package bench

import (
	"bytes"
	"encoding/base64"
	"image/jpeg"
	"net/http"
	"testing"

	"github.com/bytedance/sonic"
	"github.com/disintegration/imaging"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/bench/internal/workload"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/provider"
)

func BenchmarkImage(b *testing.B) {
	for _, name := range []string{"12mp.jpg", "camera-2560x1920.jpg", "screenshot-text.png"} {
		b.Run(name, func(b *testing.B) {
			if name != "12mp.jpg" {
				benchmarkImage(b, workload.Corpus(b, "images/"+name))
				return
			}
			file, err := workload.Photo()
			require.NoError(b, err)
			benchmarkImage(b, file)
		})
	}
}

func benchmarkImage(b *testing.B, file []byte) {
	b.Helper()
	body, data := workload.ImageRequest(http.DetectContentType(file), file), base64.StdEncoding.EncodeToString(file)
	var out []byte
	with := func(changed bool, opts ...provider.Option) func() {
		return func() {
			var report provider.Report
			var err error
			out, report, err = provider.Sanitize(b.Context(), out[:0], body, workload.Anthropic.Target, opts...)
			if err != nil || report.Changed() != changed {
				b.Fatal(err, report)
			}
		}
	}
	cold := with(true, provider.WithImageCache(mw.NewImageCache(0)))
	plain := func() {
		decoded, err := base64.StdEncoding.DecodeString(data)
		require.NoError(b, err)
		pixels, err := imaging.Decode(bytes.NewReader(decoded), imaging.AutoOrientation(true))
		require.NoError(b, err)
		var encoded bytes.Buffer
		require.NoError(b, jpeg.Encode(&encoded, imaging.Fit(pixels, 1200, 1200, imaging.Lanczos), &jpeg.Options{Quality: 85}))
		out = base64.StdEncoding.AppendEncode(out[:0], encoded.Bytes())
	}
	b.Run("within-limits", func(b *testing.B) {
		workload.Ratio(b, "x-floor", with(false, provider.Minimal()), func() { sonic.Valid(body) })
	})
	b.Run("cold", func(b *testing.B) { workload.Ratio(b, "x-plain", cold, plain) })
	b.Run("cached", func(b *testing.B) { workload.Ratio(b, "x-cold", with(true), cold) })
}
