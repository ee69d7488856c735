// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * C++ gives one constructor or destructor several functions that call each other, and a method a
 * thunk. The counter of ~X is "destroy_X".
 */
#include "counted.h"

extern "C" void __cxa_pure_virtual()
{
}

struct Base {
	Base()
	{
		COUNT(Base);
	}
	virtual ~Base()
	{
		COUNT(destroy_Base);
	}
	/* The objects are on the stack, so that the program needs no C++ library. */
	static void operator delete(void *object)
	{
		sink((long)object);
	}
};

struct Second {
	virtual int called_through_thunk(int n) = 0;
	virtual int through_thunk(int n) = 0;
};

struct called_Both : Base, Second {
	NEVER_INLINED called_Both();
	NEVER_INLINED ~called_Both() override;
	NEVER_INLINED int called_through_thunk(int n) override;
	int through_thunk(int n) override;
	int kept = 3;
};

called_Both::called_Both()
{
	COUNT(called_Both);
}

called_Both::~called_Both()
{
	COUNT(destroy_called_Both);
	sink(kept);
}

int called_Both::called_through_thunk(int n)
{
	COUNT(called_through_thunk);
	return opaque(n + kept);
}

int called_Both::through_thunk(int n)
{
	COUNT(through_thunk);
	return n * kept;
}

struct Small : virtual Base {
	Small();
	~Small() override;
};

Small::Small()
{
	COUNT(Small);
}

Small::~Small()
{
	COUNT(destroy_Small);
}

/* No other class can have its destructor, so that is inlined where the object is deleted. */
struct Final final : Base {
	~Final() override
	{
		COUNT(destroy_Final);
	}
};

struct Large final : Base {
	~Large() override
	{
		COUNT(destroy_Large);
		for (int i = 0; i < 3; i++)
			sink(opaque(i) * opaque(i + 1) - opaque(i + 2) * opaque(i + 3) +
			     opaque(i * i));
	}
};

struct Tree {
	Tree *left, *right;
	~Tree();
};

Tree::~Tree()
{
	COUNT(destroy_Tree);
	if (left)
		left->~Tree();
	if (right)
		right->~Tree();
	sink(0);
}

template <typename T> NEVER_INLINED T called_for_each_type(T value)
{
	COUNT(called_for_each_type);
	return value + opaque(1);
}

inline void *operator new(unsigned long, void *room) noexcept
{
	return room;
}

Base *volatile base;
Second *volatile second;

int run_classes(int rounds)
{
	int sum = 0;

	for (int i = 0; i < rounds; i++) {
		alignas(16) char room[64], leaf_room[3 * sizeof(Tree)];
		called_Both both;
		Small small;
		Tree *const leaves = (Tree *)leaf_room;
		Tree *volatile trees[] = { new (leaves + 2) Tree{ new (leaves) Tree{},
								  new (leaves + 1) Tree{} } };

		second = &both;
		sum += second->called_through_thunk(i) + both.called_through_thunk(i);
		sum += second->through_thunk(i) + both.through_thunk(i);
		base = new (room) called_Both;
		delete base;
		base = new (room) Small;
		delete base;
		delete new (room) Final;
		delete new (room) Large;
		delete new (room) Large;
		base = new (room) Large;
		delete base;
		trees[0]->~Tree();
		sum += called_for_each_type(i) + (int)called_for_each_type((long)i);
	}
	return sum;
}
