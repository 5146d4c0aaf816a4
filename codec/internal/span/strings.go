package span

// soundStrings reports whether src[i:end] has no control character and no bad escape. It is
// for JSON whose structure is known to be right, and may say no to one that has a tab as spacing.
func soundStrings(src []byte, i, end int) bool {
	const lookahead = 33 // so that the vectors cover the last bytes too
	seen := src[:min(end+lookahead, len(src))]
	for i < end {
		if hasVectors && src[i] != '\\' {
			i = soundRun(seen, i)
		}
		switch {
		case i >= end:
		case src[i] == '\\':
			i = skipEscape(src, i)
		case src[i] < ' ':
			return false
		default:
			i = plainRun(seen, i+1)
		}
		if i < 0 {
			return false
		}
	}
	return true
}
