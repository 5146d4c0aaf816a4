package mw

import (
	"bytes"
	"context"
	"encoding/base64"
	"image"
	"image/png"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/mw/internal/raster"
)

func shrinkSquare(ctx context.Context, cache *ImageCache, side int) ([]byte, error) {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 64, 64))); err != nil {
		return nil, err
	}
	header := raster.Header{MediaType: "image/png", Width: 64, Height: 64}
	data, bounds := base64.StdEncoding.AppendEncode(nil, file.Bytes()), raster.Bounds{Side: side, Bytes: 1 << 20}
	return cache.shrink(ctx, imageKey(data, bounds), data, header, bounds)
}

func TestTheCacheKeepsWhatFitsByContentAndLimits(t *testing.T) {
	cache := NewImageCache(3000) // room for two
	shrink := func(side int) *byte {
		data, err := shrinkSquare(t.Context(), cache, side)
		require.NoError(t, err)
		return &data[0]
	}
	first, second := shrink(8), shrink(9)
	assert.NotSame(t, first, second)
	assert.Same(t, first, shrink(8))
	shrink(10)
	assert.Same(t, first, shrink(8))
	assert.NotSame(t, second, shrink(9), "the least recently used goes")
}

func TestWaitersShareOneEncodingAndOutliveACancelledLeader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := NewImageCache(0)
		require.NoError(t, smallLane.Acquire(t.Context(), laneSize)) // holds the work back
		leader, cancel := context.WithCancel(t.Context())
		results := make(chan []byte, 3)
		ask := func(ctx context.Context, wantErr error) {
			data, err := shrinkSquare(ctx, cache, 8)
			assert.ErrorIs(t, err, wantErr)
			results <- data
		}
		go ask(leader, context.Canceled)
		synctest.Wait()
		go ask(t.Context(), nil)
		go ask(t.Context(), nil)
		synctest.Wait()
		cancel()
		assert.Nil(t, <-results)
		synctest.Wait()
		smallLane.Release(laneSize)
		one, other := <-results, <-results
		assert.Same(t, &one[0], &other[0])
	})
}

type panickingContext struct{ context.Context }

func (panickingContext) Done() <-chan struct{} { panic("on purpose") }

func TestAPanicInTheWorkIsAnError(t *testing.T) {
	_, err := new(ImageCache).fill(panickingContext{t.Context()}, "key", new(loan), raster.Header{Width: 1, Height: 1}, raster.Bounds{})
	assert.ErrorIs(t, err, errPanicked)
}

func TestASmallImageDoesNotWaitForALargeOne(t *testing.T) {
	require.NoError(t, largeLane.Acquire(t.Context(), laneSize))
	defer largeLane.Release(laneSize)
	data, err := shrinkSquare(t.Context(), new(ImageCache), 8)
	require.NoError(t, err)
	assert.NotEmpty(t, data)
}
