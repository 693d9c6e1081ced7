package regions_test

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"log"

	"github.com/autocursor/autocursor/regions"
)

// Finding the chat in a picture. A real program would take a screenshot.
func Example() {
	picture := image.NewGray(image.Rect(0, 0, 1000, 600))
	paint := func(x, y, width, height int, shade uint8) {
		draw.Draw(picture, image.Rect(x, y, x+width, y+height), image.NewUniform(color.Gray{Y: shade}), image.Point{}, draw.Src)
	}
	paint(0, 0, 1000, 600, 24)   // the window
	paint(0, 30, 1000, 1, 50)    // under its title bar
	paint(0, 578, 1000, 1, 50)   // over its status bar
	paint(600, 30, 1, 548, 50)   // between the editor and the chat
	paint(612, 490, 376, 76, 40) // the composer
	for _, x := range []int{624, 630, 636, 642, 936, 942} {
		paint(x, 541, 3, 9, 170) // the letters in its bottom row
	}
	for y, half := range []int{2, 5, 6, 7, 8, 9, 10, 10, 10, 11, 11, 11, 11, 11, 10, 10, 10, 9, 8, 7, 6, 5, 2} {
		paint(968-half, 535+y, 2*half+1, 1, 210) // its round button
	}
	paint(964, 542, 9, 9, 24) // the sign on the button

	found, err := regions.Find(picture)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("the chat is right of the divider:", found.Chat.X >= 600)
	fmt.Println("the composer is in it:", found.Input.Bounds().In(found.Chat.Bounds()))
	fmt.Println("there is a terminal:", !found.Terminal.Empty())
	// Output:
	// the chat is right of the divider: true
	// the composer is in it: true
	// there is a terminal: false
}

func ExampleSet_Follow() {
	saved := regions.Set{Chat: regions.Rect{X: 600, Y: 30, Width: 400, Height: 550}}
	was, is := image.Rect(0, 0, 1000, 600), image.Rect(200, 100, 1200, 700)

	fmt.Printf("%+v\n", saved.Follow(was, is).Chat)
	// Output: {X:800 Y:130 Width:400 Height:550}
}
