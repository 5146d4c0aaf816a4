package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/bench/internal/workload"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/provider"
)

// libvipsScript shrinks the image once for each line of input, from base64 to base64, and answers with a line.
const libvipsScript = `
const sharp = require("sharp"), data = require("fs").readFileSync(process.argv[1], "base64");
sharp.cache(false);
require("readline").createInterface({input: process.stdin}).on("line", async () => {
	const small = sharp(Buffer.from(data, "base64")).rotate().resize(1200, 1200, {fit: "inside"}).jpeg({quality: 85});
	console.log((await small.toBuffer()).toString("base64").length);
});`

// BenchmarkLibvips shrinks an uncached image in this process and with the command, in turn with libvips.
// It needs node, and the package sharp in NODE_PATH. TURNWASH_IMAGES can list more files.
func BenchmarkLibvips(b *testing.B) {
	corpus := os.Getenv("TURNWASH_CORPUS")
	if corpus == "" || exec.Command("node", "-e", `require("sharp")`).Run() != nil {
		b.Skip("needs TURNWASH_CORPUS, node and sharp")
	}
	command := filepath.Join(b.TempDir(), "turnwash")
	require.NoError(b, exec.Command("go", "build", "-o", command, "../cmd/turnwash").Run())
	paths := []string{filepath.Join(corpus, "images/screenshot-text.png"), filepath.Join(corpus, "images/camera-2560x1920.jpg")}
	for _, path := range append(paths, filepath.SplitList(os.Getenv("TURNWASH_IMAGES"))...) {
		b.Run(filepath.Base(path), func(b *testing.B) { benchmarkBesideLibvips(b, command, path) })
	}
}

func benchmarkBesideLibvips(b *testing.B, command, path string) {
	b.Helper()
	file, err := os.ReadFile(path)
	require.NoError(b, err)
	body := workload.ImageRequest(http.DetectContentType(file), file)
	inProcess := func() {
		_, report, err := provider.Sanitize(b.Context(), nil, body, workload.Anthropic.Target, provider.WithImageCache(mw.NewImageCache(0)))
		require.NoError(b, err)
		require.True(b, report.Changed())
	}
	fix := func(request []byte) func() {
		input := filepath.Join(b.TempDir(), "request.json")
		require.NoError(b, os.WriteFile(input, request, 0o600))
		return func() {
			run := exec.Command(command, "fix", "--url", "https://api.anthropic.com/v1/messages", input)
			run.Stdout = new(bytes.Buffer)
			require.NoError(b, run.Run())
		}
	}
	const withoutImage = `{"messages":[{"role":"user","content":"hello"}]}`
	ms := medianMilliseconds(b, startLibvips(b, path), inProcess, fix(body), fix([]byte(withoutImage)))
	b.ReportMetric(ms[0], "libvips-ms")
	b.ReportMetric(ms[1]/ms[0], "x-in-process")
	b.ReportMetric((ms[2]-ms[3])/ms[0], "x-command")
}

// startLibvips returns a function that has libvips shrink the file once.
func startLibvips(b *testing.B, path string) func() {
	b.Helper()
	node := exec.Command("node", "-e", libvipsScript, path)
	requests, err := node.StdinPipe()
	require.NoError(b, err)
	output, err := node.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, node.Start())
	b.Cleanup(func() {
		require.NoError(b, requests.Close())
		require.NoError(b, node.Wait())
	})
	answers := bufio.NewScanner(output)
	return func() {
		_, err := fmt.Fprintln(requests)
		require.NoError(b, err)
		require.True(b, answers.Scan())
	}
}

// medianMilliseconds runs the functions in turn, so that a drift in the machine's speed affects all alike.
func medianMilliseconds(b *testing.B, work ...func()) (medians []float64) {
	b.Helper()
	times := make([][]float64, len(work))
	for b.Loop() {
		for i, run := range work {
			start := time.Now()
			run()
			times[i] = append(times[i], time.Since(start).Seconds()*1000)
		}
	}
	for _, series := range times {
		slices.Sort(series)
		medians = append(medians, series[len(series)/2])
	}
	return medians
}
