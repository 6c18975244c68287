package search

import "strings"

type wordSet map[string]bool

// commonWords hold an English sentence together, and say nothing of its subject.
const commonWords = `a about after again all also am an and any are aren as at be because been before being both but by
can cannot could couldn d did didn do does doesn doing don during each for from had hadn has hasn have haven having he her
here hers him his how i if in into is isn it its just ll m me might must my no nor not of on only or other our ours re s
shall she should shouldn so some such t than that the their theirs them then there these they this those through to too us
ve very was wasn we were weren what when where which while who whom whose why will with won would wouldn you your yours`

// smallTalk is what people say to an agent whatever the work is.
const smallTalk = `ahead alright bit carry continue cool done fine get give go going good got great hello help hey hi
keep know let like look looks make more much need next nice now ok okay one out perfect please proceed right see seems
something sounds still sure take tell thank thanks thing things think try up use want way well work works yeah yep yes`

var (
	common          = setOf(commonWords)
	commonInPrompts = setOf(commonWords + " " + smallTalk)
)

func setOf(words string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
