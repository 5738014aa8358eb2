package world

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

type churn struct {
	churnRand *Rand
	sideRand  *Rand // puts newcomers on a side of a partition
	// lifeClock is the time in mean lifetimes. It runs faster when the
	// rate rises, so a change reaches peers that are already alive.
	lifeClock float64
	expiries  []float64 // by slot, on the lifeClock
	victims   []Peer    // scratch space, as is vacated
	vacated   []traits
	departed  *Counter
	// nextChange is the first row of the churn trace that has not been played.
	nextChange int
	// away marks the slots that are kept for peers whom the trace has taken down.
	away []bool
}

func (w *World) initChurn() {
	w.churnRand = w.Stream("churn")
	w.departed = w.Counter("peers_departed", "Peers that crashed or left.")
}

func (w *World) stepChurn() {
	w.playTrace()
	c := &w.settings.Churn
	if c.Rate == 0 {
		return
	}
	switch {
	case c.Model != "periodic":
		w.replaceExpired()
	case w.cycle > 1 && (w.cycle-1)%c.Period == 0:
		leavers := min(len(w.live), w.churnRand.Poisson(c.Rate*float64(len(w.live))))
		w.replace(w.sample(w.churnRand, leavers), c.Graceful)
	}
}

func (w *World) drawLifetime(p Peer) {
	c := &w.settings.Churn
	if c.Model == "periodic" {
		return
	}
	draw := lifetime
	if w.cycle == 0 && w.drawn <= w.settings.Peers {
		draw = remainingLifetime
	}
	w.expiries = Grow(w.expiries, p)
	w.expiries[p.Slot()] = w.lifeClock + draw(w.churnRand, c.Model, c.Shape)
}

// lifetime has mean 1.
func lifetime(r *Rand, model string, shape float64) float64 {
	switch model {
	case "pareto":
		return r.Pareto(1, shape)
	case "weibull":
		return weibullScale(shape) * math.Pow(r.Exp(1), 1/shape)
	}
	return r.Exp(1)
}

// remainingLifetime is for the first peers. They are met at a random moment of
// their sessions, long ones more often, so that peers leave at the set rate from the start.
func remainingLifetime(r *Rand, model string, shape float64) float64 {
	switch model {
	case "pareto":
		// Weighing Pareto sessions by their length lowers their shape by 1.
		session := (shape - 1) / shape * math.Exp(r.Exp(1/(shape-1)))
		return r.Float64() * session
	case "weibull":
		session := math.Pow(distuv.Gamma{Alpha: 1 + 1/shape, Beta: 1, Src: r}.Rand(), 1/shape)
		return r.Float64() * weibullScale(shape) * session
	}
	return r.Exp(1)
}

func weibullScale(shape float64) float64 { return 1 / math.Gamma(1+1/shape) }

func (w *World) replaceExpired() {
	c := &w.settings.Churn
	// Deaths are rounded to the nearest cycle; rounding up would lengthen every life.
	step := c.Rate / float64(c.Period)
	w.lifeClock += step
	w.victims = w.victims[:0]
	for slot, expiry := range w.expiries {
		if expiry <= w.lifeClock+step/2 && w.ids[slot]&deadBit == 0 {
			w.victims = append(w.victims, w.ids[slot])
		}
	}
	w.replace(w.victims, c.Graceful)
}

func (w *World) remove(victims []Peer, graceful bool) {
	for _, p := range victims {
		w.depart(p, graceful)
	}
	w.departed.Add(len(victims))
}

// replace lets all the victims go before any newcomer asks for contacts.
func (w *World) replace(victims []Peer, gracefulShare float64) {
	w.vacated = w.vacated[:0]
	for i, p := range victims {
		w.vacated = append(w.vacated, w.traits[p.Slot()])
		w.remove(victims[i:i+1], w.churnRand.Chance(gracefulShare))
	}
	for _, t := range w.vacated {
		if w.settings.Churn.Redraw {
			t = w.drawTraits()
		}
		w.join(t)
	}
}
