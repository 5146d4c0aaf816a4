package sdktest

import (
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
)

// TestMain hides the machine's credentials from the SDKs: they get an empty
// environment and home, and a loopback metadata server that fails the run if asked.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "sdktest")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	metadata := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		log.Fatalf("an SDK asked the metadata server for %s", req.URL)
	}))
	defer metadata.Close()

	os.Clearenv()
	for name, value := range map[string]string{
		"HOME":                              home,
		"GCE_METADATA_HOST":                 metadata.Listener.Addr().String(),
		"GOOGLE_API_USE_CLIENT_CERTIFICATE": "false",
		"AWS_EC2_METADATA_DISABLED":         "true",
	} {
		if err := os.Setenv(name, value); err != nil {
			log.Panic(err)
		}
	}
	m.Run()
}
