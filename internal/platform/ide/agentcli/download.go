package agentcli

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/autocursor/autocursor/internal/text/prose"
)

// download writes the archive to file. Unless it returns nil, what it wrote must not be used.
func (in Installer) download(ctx context.Context, file io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(in.Stall, func() { cancel(fmt.Errorf("nothing came for %.0f seconds", in.Stall.Seconds())) })
	defer stall.Stop()

	in.Progress(Downloading, 0)
	body, err := in.Build.open(ctx)
	if err != nil {
		return err
	}
	defer body.Close()
	watched := readerFunc(func(p []byte) (int, error) {
		stall.Reset(in.Stall)
		defer stall.Stop() // a slow disk is not the server's silence
		return body.Read(p)
	})
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, hash), in.metered(ctx, Downloading, io.LimitReader(watched, in.Build.Size+1)))
	switch sum := hex.EncodeToString(hash.Sum(nil)); {
	case errors.As(err, new(*os.PathError)): // the file's fault
		return err
	case size > in.Build.Size:
		return transferErrorf("the download is not the expected file: it has more than %d bytes", in.Build.Size)
	case err != nil || size < in.Build.Size:
		return transferErrorf("the download stopped after %s of %s: %w", prose.Size(size), prose.Size(in.Build.Size), causeOf(ctx, err))
	case sum != in.Build.SHA256:
		return transferErrorf("the download is not the expected file: its SHA-256 is %s, not %s", sum, in.Build.SHA256)
	}
	return nil
}

func (b Build) open(ctx context.Context) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, b.URL, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept-Encoding", "identity") // or Go would unzip an archive that the server labels as gzip
	resp, err := http.DefaultClient.Do(req)
	switch {
	case err != nil:
		return nil, transferErrorf("%s cannot be reached: %w", req.URL.Host, causeOf(ctx, err))
	case resp.StatusCode == http.StatusNotFound, resp.StatusCode == http.StatusGone:
		err = fmt.Errorf("%s no longer has build %s (status %d)", req.URL.Host, b.Version, resp.StatusCode)
	case resp.StatusCode != http.StatusOK:
		err = transferErrorf("%s answers with status %d", req.URL.Host, resp.StatusCode)
	case resp.ContentLength >= 0 && resp.ContentLength != b.Size:
		err = transferErrorf("the download is not the expected file: it has %d bytes, not %d", resp.ContentLength, b.Size)
	default:
		return resp.Body, nil
	}
	resp.Body.Close()
	return nil, err
}

// causeOf says why a transfer ended early. err is nil if the server closed it in good order.
func causeOf(ctx context.Context, err error) error {
	switch request, wrapped := errors.AsType[*url.Error](err); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil, errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errors.New("the connection was closed")
	case wrapped:
		return request.Err
	}
	return err
}
