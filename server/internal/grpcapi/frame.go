package grpcapi

// This file reads gRPC's message frames itself, so that a request can be shed or refused before it is read.
// RecvMsg reads the whole request first. With RecvMsg alone the soak test fails: memory peaks at 283 MiB,
// 60% of ordinary calls are shed, and oversized calls time out.
//
// Both ways give the same answers, except where RecvMsg answers the caller itself. It refuses a request over the
// largest limit of any method without naming that limit, and it reports a damaged or missing frame as INTERNAL.

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"

	"github.com/umpire/umpire/server/internal/pipeline"
)

// frameStream is a part of grpc-go's transport stream. grpc-go does not promise these methods.
type frameStream interface {
	ReadMessageHeader(header []byte) error
	Read(n int) (mem.BufferSlice, error)
	RecvCompress() string
}

func framesOf(ctx context.Context) (frameStream, bool) {
	frames, ok := grpc.ServerTransportStreamFromContext(ctx).(frameStream)
	return frames, ok
}

// openFrame reads the header of the next message, and returns a reader of its decompressed bytes.
func openFrame(stream frameStream) (io.ReadCloser, int, error) {
	var header [5]byte // a compression flag and a length
	if err := stream.ReadMessageHeader(header[:]); err != nil {
		return nil, 0, err
	}
	length := int(min(binary.BigEndian.Uint32(header[1:]), math.MaxInt32))
	frame := &frameReader{stream: stream, left: length}
	if header[0] == 0 {
		return io.NopCloser(frame), length, nil
	}
	compressor := encoding.GetCompressor(stream.RecvCompress())
	if compressor == nil {
		return nil, 0, errors.New("it is compressed, but the call has no grpc-encoding")
	}
	decompressed, err := compressor.Decompress(frame)
	if closer, ok := decompressed.(io.ReadCloser); ok {
		return closer, pipeline.UnknownSize, unexpectedEOF(err)
	}
	return io.NopCloser(decompressed), pipeline.UnknownSize, unexpectedEOF(err)
}

// frameReader reads the bytes of one message. Flow control keeps the bytes that are not read yet at the caller.
type frameReader struct {
	stream frameStream
	left   int
}

func (f *frameReader) Read(p []byte) (int, error) {
	if f.left == 0 {
		return 0, io.EOF
	}
	data, err := f.stream.Read(min(len(p), f.left))
	defer data.Free()
	f.left -= data.Len()
	return data.CopyTo(p), unexpectedEOF(err)
}

// unexpectedEOF keeps a message that is cut short from looking like the normal end of a stream.
func unexpectedEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
