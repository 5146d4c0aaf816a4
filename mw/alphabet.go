package mw

// An alphabet is the ASCII letters and digits, and some punctuation.
type alphabet [256]bool

const alphanumerics = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

func newAlphabet(punctuation string) *alphabet {
	var a alphabet
	for _, c := range []byte(alphanumerics + punctuation) {
		a[c] = true
	}
	return &a
}

func (a *alphabet) spells(word []byte) bool {
	for _, c := range word {
		if !a[c] {
			return false
		}
	}
	return true
}

// appendCleaned appends word with each foreign byte as "_" or, if that is
// foreign too, left out.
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
