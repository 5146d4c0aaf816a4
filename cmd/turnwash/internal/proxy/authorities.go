package proxy

import (
	"crypto/x509"
	"log/slog"
	"os"
)

// trusted returns the system's certificates with those in the files. A file that cannot be
// used gets only a warning, as it does from Node.
func trusted(paths []string, logger *slog.Logger) *x509.CertPool {
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	for _, path := range paths {
		if pem, err := os.ReadFile(path); err != nil || !pool.AppendCertsFromPEM(pem) {
			logger.Warn("no certificate can be read from this file", "path", path)
		}
	}
	return pool
}
