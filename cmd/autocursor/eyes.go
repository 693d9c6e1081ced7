package main

import (
	"errors"

	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/llm"
	"github.com/autocursor/autocursor/vision"
)

// eyes is what reads pictures of Cursor.
type eyes struct {
	reader vision.Reader
	ocr    *vision.OCR // nil without tesseract
	name   string
}

func openEyes(cfg *config.Config) (eyes, error) {
	ocr, err := vision.NewOCR(vision.OCROptions{Languages: cfg.Vision.Languages})
	missing := errors.Is(err, vision.ErrNoTesseract)
	if err != nil && !missing {
		return eyes{}, err
	}
	const install = "Install it (on Debian: sudo apt install tesseract-ocr)"
	endpoint, hasModel := cfg.VisionEndpoint()
	switch {
	case hasModel:
		return eyes{vision.NewModelReader(llm.New(endpoint)), ocr, endpoint.String()}, nil
	case missing && cfg.Vision.Reader == "ocr":
		return eyes{}, cfg.Problem("vision.reader", "it is ocr, and tesseract is not installed", install)
	case missing:
		return eyes{}, errors.New("nothing can read the screen, because tesseract is not installed and no key is set. " + install +
			", or set OPENAI_API_KEY, GEMINI_API_KEY, OPENROUTER_API_KEY or ANTHROPIC_API_KEY")
	case cfg.Vision.Reader == "ocr":
		return eyes{ocr, ocr, "tesseract (OCR)"}, nil
	}
	return eyes{ocr, ocr, "tesseract (OCR), because no key is set"}, nil
}
