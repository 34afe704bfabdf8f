package main

// describeAttention's kernels run down columns: an argument that holds one value for each column
// repeats a single row. visible is 1 or 0.
func describeAttention(define definer) {
	define("Div", "y a b", "sets y = a / b", func(k *kernel) { k.store("y", k.div(k.load("a"), k.load("b"))) })
	define("VisibleMax", "top x visible", "raises top to x, where visible", func(k *kernel) {
		visible := k.load("visible")
		x := k.fma(k.load("x"), visible, k.mul(k.sub(visible, k.number(1)), k.number(1e30)))
		k.store("top", k.emit(instruction{op: opMax}, x, k.load("top")))
	})
	define("VisibleExp", "y total x top visible",
		"sets y = exp(x - top) where visible and 0 elsewhere, and adds y to total", func(k *kernel) {
			visible := k.load("visible")
			y := k.mul(k.exp(k.mul(k.sub(k.load("x"), k.load("top")), visible)), visible)
			k.store("y", y)
			k.store("total", k.add(k.load("total"), y))
		})
	define("SoftmaxBack", "dx y dy mean", "adds y (dy - mean) to dx", func(k *kernel) {
		k.store("dx", k.fma(k.load("y"), k.sub(k.load("dy"), k.load("mean")), k.load("dx")))
	})
	define("Fade", "y kept exponent later x share gap slope", "takes share from later, then sets exponent = slope "+
		"gap later, kept = exp(exponent) and y = x kept", func(k *kernel) {
		later := k.sub(k.load("later"), k.load("share"))
		k.store("later", later)
		exponent := k.mul(k.mul(k.splat("slope"), k.load("gap")), k.atLeast(later, 0))
		k.store("exponent", exponent)
		kept := k.exp(exponent)
		k.store("kept", kept)
		k.store("y", k.mul(k.load("x"), kept))
	})
	define("FadeBack", "dy dshare dlater dlog y kept exponent gap slope", "replaces dy by the gradient of x, sets "+
		"dshare, and adds to dlater and to dlog, the gradient of log(-slope)", func(k *kernel) {
		dy, dlater := k.load("dy"), k.load("dlater")
		dexponent := k.mul(dy, k.load("y"))
		k.store("dshare", dlater)
		k.store("dlater", k.fma(dexponent, k.mul(k.splat("slope"), k.load("gap")), dlater))
		k.store("dlog", k.fma(dexponent, k.load("exponent"), k.load("dlog")))
		k.store("dy", k.mul(dy, k.load("kept")))
	})
}

func describeLayerNorm(define definer) {
	define("Centre", "y squares x mean", "sets y = x - mean, and adds each row's sum of y y to squares",
		func(k *kernel) {
			y := k.sub(k.load("x"), k.splat("mean"))
			k.store("y", y)
			k.sum("squares", k.mul(y, y))
		})
	define("Normalise", "y x scale gain bias", "multiplies x by scale, then sets y = x gain + bias", func(k *kernel) {
		x := k.mul(k.load("x"), k.splat("scale"))
		k.store("x", x)
		k.store("y", k.fma(x, k.load("gain"), k.load("bias")))
	})
	define("NormaliseBack", "dx dy x mean along scale", "adds (dy - mean - x along) scale to dx", func(k *kernel) {
		change := k.sub(k.load("dy"), k.fma(k.load("x"), k.splat("along"), k.splat("mean")))
		k.store("dx", k.fma(change, k.splat("scale"), k.load("dx")))
	})
}
