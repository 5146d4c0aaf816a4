package frameworktest

import (
	"context"
	"log"
	"net"
	"net/http"
	"net/netip"
	"os"
	"testing"
)

// TestMain hides the machine's credentials from the frameworks: they get an empty
// environment and home. The run fails if the default transport, through which
// langchaingo's tokenizer would fetch its vocabulary, tries to leave loopback.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "frameworktest")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)

	os.Clearenv()
	for name, value := range map[string]string{"HOME": home, "AWS_EC2_METADATA_DISABLED": "true"} {
		if err := os.Setenv(name, value); err != nil {
			log.Panic(err)
		}
	}
	http.DefaultTransport.(*http.Transport).DialContext = dialLoopback
	m.Run()
}

func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	if to, err := netip.ParseAddrPort(address); err != nil || !to.Addr().IsLoopback() {
		log.Panicf("a framework tried to dial %s", address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}
