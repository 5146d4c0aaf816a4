package mw

// An alphabet is a set of allowed bytes: the ASCII letters and digits, and some punctuation.
type alphabet [256]bool

const alphanumerics = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

func newAlphabet(punctuation string) *alphabet {
	var a alphabet
	for _, c := range []byte(alphanumerics + punctuation) {
		a[c] = true
	}
	return &a
}

func (a *alphabet) allows(word []byte) bool {
	for _, c := range word {
		if !a[c] {
			return false
		}
	}
	return true
}

// appendCleaned appends word, with "_" for each byte that is not allowed. If "_" is not allowed
// either, such bytes are left out.
func (a *alphabet) appendCleaned(dst, word []byte) []byte {
	for _, c := range word {
		if a[c] {
			dst = append(dst, c)
		} else if a['_'] {
			dst = append(dst, '_')
		}
	}
	return dst
}
