package failover

import (
	"cmp"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/cursor"
)

// cardNames keeps a waiting card's id across a switch, so that it is decided once and the user is asked once.
type cardNames struct {
	channel string
	shown   []namedCard
}

type namedCard struct{ own, given, subject string }

func (n *cardNames) name(channel string, cards []cursor.Approval) []cursor.Approval {
	cards = slices.Clone(cards)
	shown := make([]namedCard, len(cards))
	for i, card := range cards {
		shown[i] = namedCard{card.ID, card.ID, strings.Join(strings.Fields(cmp.Or(card.Command, card.Description)), " ")}
		j := slices.IndexFunc(n.shown, func(old namedCard) bool {
			return channel == n.channel && old.own == card.ID || channel != n.channel && old.subject == shown[i].subject
		})
		if j >= 0 {
			shown[i].given, cards[i].ID = n.shown[j].given, n.shown[j].given
			n.shown = slices.Delete(n.shown, j, j+1)
		}
	}
	n.channel, n.shown = channel, shown
	return cards
}
