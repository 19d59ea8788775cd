package child

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
)

// A traceback comes last, so most of what is kept is the end.
const (
	headSize = 4 << 10
	tailSize = 28 << 10
)

// An excerpt keeps the start and end of what is written to it.
type excerpt struct {
	mu         sync.Mutex
	head, tail []byte
	total      int64
}

func (e *excerpt) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.total += int64(len(p))
	n := min(len(p), headSize-len(e.head))
	e.head, e.tail = append(e.head, p[:n]...), append(e.tail, p[n:]...)
	if len(e.tail) > 2*tailSize {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-tailSize:]...)
	}
	return len(p), nil
}

func (e *excerpt) String() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	head, tail, gap := string(e.head), string(e.tail[max(0, len(e.tail)-tailSize):]), ""
	if e.total > int64(len(head)+len(tail)) {
		// A cut line goes too, or else a cut word: half of a secret cannot be scrubbed.
		const most = 2 << 10
		near := head[len(head)-most:]
		head = head[:len(head)-most+cmp.Or(strings.LastIndex(near, "\n")+1, strings.LastIndexAny(near, " ,")+1, most)]
		tail = tail[cmp.Or(strings.Index(tail[:most], "\n")+1, strings.IndexAny(tail[:most], " ,")+1):]
		gap = fmt.Sprintf("\n[%d bytes left out]\n", e.total-int64(len(head)+len(tail)))
	}
	return strings.ToValidUTF8(head+gap+tail, "\uFFFD")
}
