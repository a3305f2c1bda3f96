package corpus

import "context"

// OpenStreamSized lets a small file have many parts and fragments.
func OpenStreamSized(file File, partSentences, partBytes, fragmentBytes int) (*Stream, error) {
	return openStream(context.Background(), file, sizes{partSentences, partBytes, fragmentBytes})
}
