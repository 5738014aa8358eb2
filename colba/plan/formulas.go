package plan

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// moments are the mean and variance of a time.
type moments struct{ mean, variance float64 }

func varying(mean, variation float64) moments { return moments{mean, square(mean * variation)} }

func square(x float64) float64 { return x * x }

func (a moments) plus(b moments) moments { return moments{a.mean + b.mean, a.variance + b.variance} }

// repeated is the sum of a random number of copies: none, or with the
// probability about repeat.
func (a moments) repeated(probability, repeat float64) moments {
	if probability == 1 && repeat == 1 {
		return a
	}
	fraction, times := repeat-math.Floor(repeat), probability*repeat
	spread := probability*(square(repeat)+fraction*(1-fraction)) - square(times)
	return moments{times * a.mean, times*a.variance + spread*square(a.mean)}
}

// maximum is the greater of two times, by Clark's formulas (1961).
func (a moments) maximum(b moments) moments {
	spread := math.Sqrt(a.variance + b.variance)
	if !(spread > 0) {
		return moments{mean: max(a.mean, b.mean)}
	}
	lead := (a.mean - b.mean) / spread
	first, density := distuv.UnitNormal.CDF(lead), spread*distuv.UnitNormal.Prob(lead)
	mean := a.mean*first + b.mean*(1-first) + density
	second := (square(a.mean)+a.variance)*first + (square(b.mean)+b.variance)*(1-first) + (a.mean+b.mean)*density
	return moments{mean, max(0, second-square(mean))}
}

// quantile is that of a gamma distribution, by Wilson and Hilferty's formula,
// where z is the standard normal's. Beyond a variation of 2 the formula falls
// again, so it is held there.
func (a moments) quantile(z float64) float64 {
	ninth := min(a.variance/square(a.mean), 4) / 9
	root := 1 - ninth + z*math.Sqrt(ninth)
	return a.mean * root * root * root
}

// erlangC is the chance that a call must wait for one of some slots, load of
// which are busy on average.
func erlangC(slots, load float64) float64 {
	switch {
	case load >= slots:
		return 1
	case load <= 0:
		return 0
	case slots > 300: // Halfin and Whitt's limit (1981)
		margin := (slots - load) / math.Sqrt((slots+2*load)/3)
		return 1 / (1 + margin*distuv.UnitNormal.CDF(margin)/distuv.UnitNormal.Prob(margin))
	}
	inverseB := 1.0
	for k := 1.0; k <= slots; k++ {
		inverseB = 1 + inverseB*k/load
	}
	return 1 / (load/slots + (1-load/slots)*inverseB)
}

// LeastSlots is the fewest at which at most this share of calls must wait.
func LeastSlots(load, share float64) int {
	slots := math.Floor(load) + 1
	for erlangC(slots, load) > share {
		slots += math.Ceil(math.Sqrt(load) / 20)
	}
	return int(slots)
}

// untilFree is the mean time until one of some busy slots frees. Calls come at a
// rate, and squares is that rate times the mean square of their times. It is
// exact for one slot or exponential times, and otherwise Kimura's estimate (1986).
func untilFree(slots, load, rate, squares float64) float64 {
	if !(load > 0) {
		return 0
	}
	utilization := min(load/slots, 1)
	f := min(0.25, (1-utilization)*(slots-1)*(math.Sqrt(4+5*slots)-2)/(16*load))
	spread := max(0, squares/load*rate/load-1) // the squared variation of their times
	return squares / (2 * load * slots) * (1 + f) / (1 + f*spread)
}

// cobham is the wait of one priority in a queue without preemption (Cobham,
// 1954). A call finds every slot busy with the given chance, and one then frees
// after firstFree. Higher priorities fill the share above of the slots, and
// with this one the share upTo.
func cobham(chance, firstFree, above, upTo float64) moments {
	if chance < 1e-100 {
		return moments{}
	}
	mean := chance * firstFree / ((1 - above) * (1 - upTo))
	// Those who wait do so for an exponential time, which later arrivals of a
	// higher priority draw out.
	return moments{mean, square(mean) * (2*(1+above*(1-upTo)/(1-above))/chance - 1)}
}
