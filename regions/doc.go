// Package regions finds the parts of a Cursor window in a picture of it, from
// geometry alone.
//
// The picture may be a whole screen, a window or a cropped chat, in any theme
// and at any usual scale. All coordinates are those of the picture's Bounds,
// which need not start at 0,0: a capture keeps its screen coordinates.
package regions
