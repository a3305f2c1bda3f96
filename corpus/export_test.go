package corpus

// OpenStreamSized lets a small file have many parts and fragments.
func OpenStreamSized(file File, partSentences, partBytes, fragmentBytes int) (*Stream, error) {
	return openStream(file, sizes{partSentences, partBytes, fragmentBytes})
}
