// A scene's trees, kept while the scene's profile is, with the branches that have been found.
import type { Scene } from "../app/scene";
import { type Branch, callTree, invertedTree } from "../model/branch";

export function treeOf({ catalogue, profile }: Scene, isInverted: boolean): Branch {
  const make = isInverted ? invertedTree : callTree;
  return catalogue.remember("tree", [profile, isInverted], () => make(profile));
}
