module cldkt-gpu

go 1.26
