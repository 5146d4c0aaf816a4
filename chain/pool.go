package chain

import "iter"

const (
	slabSize = 64
	// maxPooledSlabs keeps the pool from retaining the memory of a huge transcript. It allows about
	// 16 MB of blocks.
	maxPooledSlabs = 2048
)

// slabs allocates values in fixed-size arrays, so that pointers to them stay valid as more are
// added. Setting used to zero makes them all available again.
type slabs[T any] struct {
	list []*[slabSize]T
	used int
}

func (s *slabs[T]) get() *T {
	if s.used == len(s.list)*slabSize {
		s.list = append(s.list, new([slabSize]T))
	}
	s.used++
	return s.at(s.used - 1)
}

func (s *slabs[T]) at(i int) *T { return &s.list[uint(i)/slabSize][uint(i)%slabSize] }

func (s *slabs[T]) all() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for i := 0; i < s.used && yield(s.at(i)); i++ {
		}
	}
}

// pool owns the turns and blocks of a transcript.
type pool struct {
	turns  slabs[Turn]
	blocks slabs[Block]
	live   int // how many turns are still in the chain

	// These linked lists are used only in a session. A retired turn has left the
	// chain but may still be read, until recycle moves it and its blocks to the free lists.
	retired, freeTurns *Turn
	freeBlocks         *Block
}

func (p *pool) oversized() bool { return max(len(p.turns.list), len(p.blocks.list)) > maxPooledSlabs }

func (p *pool) reset() {
	*p = pool{turns: slabs[Turn]{list: p.turns.list}, blocks: slabs[Block]{list: p.blocks.list}}
}

func (tr *Transcript) newTurn(facts Facts) *Turn {
	p := &tr.pool
	t := p.freeTurns
	if t != nil {
		p.freeTurns = t.next
	} else {
		t = p.turns.get()
	}
	*t = Turn{}
	t.tr, t.turn, t.facts = tr, t, facts
	p.live++
	return t
}

func (tr *Transcript) newBlock(kind Kind, place Place) *Block {
	p := &tr.pool
	b := p.freeBlocks
	if b != nil {
		p.freeBlocks = b.next
	} else {
		b = p.blocks.get()
	}
	b.tr, b.kind, b.place, b.inner = tr, kind, place, nil
	return b
}

// retire notes that t has left the chain.
func (tr *Transcript) retire(t *Turn) {
	t.state = retired
	tr.pool.live--
	if tr.IsSession() {
		t.next, tr.pool.retired = tr.pool.retired, t
	}
}

// recycle makes the retired turns and their blocks available for reuse.
func (tr *Transcript) recycle() {
	p := &tr.pool
	for p.retired != nil {
		t := p.retired
		p.retired = t.next
		if t.Origin.Doc != nil {
			tr.codec.Release(t.Origin.Doc)
		}
		if t.last != nil {
			t.last.next, p.freeBlocks = p.freeBlocks, t.first
		}
		for t.dropped != nil {
			b := t.dropped
			t.dropped, b.next, p.freeBlocks = b.prev, p.freeBlocks, b
		}
		t.next, p.freeTurns = p.freeTurns, t
	}
}
