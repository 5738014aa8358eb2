package myconet

import (
	"math"

	"peerscope/world/node"
	"peerscope/world/overlay"
)

// Some rules look two hops away. A hypha asks its hyphal neighbours for their
// links when its own have changed, and now and then, and runs the rules on the answers.

// surveyPeriod is the longest that a hypha goes without a survey.
const surveyPeriod = 16

type findings struct {
	began   node.Time
	awaited int
	reports []report
	far     []overlay.Link // the reports' hyphae, one list after another
	matches []overlay.Link // scratch space for matchmaking
}

// report is what one neighbour said of its links.
type report struct {
	from, largestChild overlay.Link
	children           uint16
	first, end         uint32 // its hyphae, in far
}

func (f *findings) hyphaeOf(r *report) []overlay.Link { return f.far[r.first:r.end] }

// of returns a neighbour's report, or nil.
func (f *findings) of(other node.Peer) *report {
	for i := range f.reports {
		if f.reports[i].from.Peer == other {
			return &f.reports[i]
		}
	}
	return nil
}

// linksToType counts a neighbour's links to hyphae of its own type. It is 0 if it has not answered.
func (f *findings) linksToType(other node.Peer) (n int) {
	if r := f.of(other); r != nil {
		for _, l := range f.hyphaeOf(r) {
			n += oneIf(l.Type == r.from.Type)
		}
	}
	return n
}

// turnOfHypha runs the rules once a cycle. After starting a survey it waits for the
// answers, unless a round trip takes a cycle or more.
func (p *peer) turnOfHypha(c *context) {
	if c.Now() < p.restUntil {
		return
	}
	if p.survey == nil && (p.news || due(c, surveyPeriod)) {
		p.beginSurvey(c)
		if p.survey == nil || c.RoundTrip() < node.Cycle {
			return
		}
	}
	p.stepHypha(c, nil)
}

func (p *peer) beginSurvey(c *context) {
	spare := c.Env.spare.On(&c.Host)
	if last := len(*spare) - 1; last >= 0 {
		p.survey, *spare = (*spare)[last], (*spare)[:last]
	} else {
		p.survey = &findings{}
	}
	f := p.survey
	p.news, f.began, f.awaited, f.reports, f.far = false, c.Now(), 0, f.reports[:0], f.far[:0]
	for l := range p.each(anyHypha) {
		p.send(c, l.Peer, survey)
		f.awaited++
	}
	if f.awaited == 0 {
		p.finishSurvey(c)
	} else {
		c.After(c.RoundTrip(), message{kind: surveyDue})
	}
}

// onSurvey names the peer's hyphae. Without matchmaking, only those of the asker's type are of use to it.
func (p *peer) onSurvey(c *context, asker overlay.Link) {
	scratch := c.Env.words.On(&c.Host)
	words, largest := (*scratch)[:0], overlay.Link{}
	words = append(words, 0) // for the largest child
	for i := range p.links {
		switch l := &p.links[i]; {
		case anyHypha.has(l.class) && (!c.Env.settings.MeetByType || l.Type == asker.Type):
			words = append(words, l.Word())
		case child.has(l.class) && l.Capacity > largest.Capacity:
			largest = l.Link
		}
	}
	words[0], *scratch = largest.Word(), words
	c.SendWith(asker.Peer, message{card: p.card, n: uint16(min(p.children(), math.MaxUint16)), kind: surveyReply}, words)
}

func (p *peer) onSurveyReply(c *context, m *message) {
	f, words := p.survey, c.Payload()
	if f == nil || f.of(m.card.Peer) != nil {
		return
	}
	first := len(f.far)
	for _, word := range words[1:] {
		f.far = append(f.far, overlay.LinkOf(word))
	}
	f.reports = append(f.reports, report{m.card, overlay.LinkOf(words[0]), m.n, uint32(first), uint32(len(f.far))})
	f.awaited--
	if f.awaited == 0 {
		p.finishSurvey(c)
	}
}

func (p *peer) onSurveyDue(c *context) {
	if p.survey != nil && p.survey.began == c.Sent() {
		p.finishSurvey(c)
	}
}

func (p *peer) finishSurvey(c *context) {
	if c.Now() < p.restUntil {
		p.news = true // an order has made the answers stale, so it must ask again
	} else {
		p.stepHypha(c, p.survey)
	}
	p.endSurvey(c)
}

func (p *peer) endSurvey(c *context) {
	// At the start nearly every peer is a hypha with news, so keeping all for reuse would hold memory for good.
	const mostSpare = 256
	if spare := c.Env.spare.On(&c.Host); p.survey != nil && len(*spare) < mostSpare {
		*spare = append(*spare, p.survey)
	}
	p.survey = nil
}
