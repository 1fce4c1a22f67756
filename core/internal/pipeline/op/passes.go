package op

// OnePassFitter is a [Fitter] whose learner never asks for the data again. A runner that plans its
// passes beforehand allows any other fitter a second one.
type OnePassFitter interface {
	Fitter
	learnsInOnePass()
}

func (bucketizeFit) learnsInOnePass()   {}
func (rescaleFit) learnsInOnePass()     {}
func (standardizeFit) learnsInOnePass() {}
